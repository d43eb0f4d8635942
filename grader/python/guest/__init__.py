"""The code inside the sandbox. It arrives over standard input, as the package `_fairmark`.

It uses the standard library alone, and as little of that as it can, since every import is paid for once per
submission. Hence `_ast`, `_signal` and `_socket`, and no `typing` at run time.
"""
