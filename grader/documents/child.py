"""The process in which files are parsed. It reads requests on its input, and answers on its output.

It ends when its input does, or when one file has had too much of the processor.
"""

import logging
import os
import signal
import sys
import warnings
from contextlib import suppress
from itertools import islice

import msgspec
from msgspec.structs import replace

from grader.documents import plain_text
from grader.documents.cleaning import Cleaner
from grader.documents.concealing import Concealer
from grader.documents.converter import MAX_MEMORY, Order, receive, send
from grader.documents.document import TOO_LONG, Block, Document, within_limits
from grader.documents.highlighting import code_block, lexer_for
from grader.documents.pictures import addresses

MAX_PAGES = 40
NICENESS = 5  # so that the site's requests get the processor first


def read(suffix: str, data: bytes, concealer: Concealer) -> Document:
    """By content first, as TextEdit's `answer.txt` is often RTF. A parser is imported when needed."""
    cleaner = Cleaner(concealer)
    if data.lstrip()[:5] == plain_text.PDF or (suffix == ".pdf" and plain_text.PDF in data[:1024]):
        document = _pdf(data, concealer)
    elif data.startswith(plain_text.ZIP):
        document = _office(suffix, data, cleaner)
    elif data.startswith(plain_text.RTF):
        document = plain_text.prose(concealer.conceal(_rtf_text(data)))
    else:
        document = _picture(suffix, data) or _text(suffix, data, cleaner)
    if not (document.problem or cleaner.is_whole):
        document = replace(document, problem="Some of its pictures cannot be shown. Download it to see them.")
    if not (document.problem or any(block.html or block.lines for block in document.blocks)):
        document = Document(problem="It is empty.")
    return replace(document, linked=tuple(cleaner.linked))


def _unknown(suffix: str) -> Document:
    kind = suffix if suffix[1:].isalnum() and len(suffix) < 8 else "Such"
    return Document(problem=f"{kind} files cannot be shown here. Download it.")


def _pdf(data: bytes, concealer: Concealer) -> Document:
    from grader.documents.pdf import pdf_pages

    document = within_limits(islice(pdf_pages(data, concealer), MAX_PAGES + 1))
    return Document(document.blocks[:MAX_PAGES], TOO_LONG) if len(document.blocks) > MAX_PAGES else document


def _office(suffix: str, data: bytes, cleaner: Cleaner) -> Document:
    from grader.documents.office import office_html

    if not (found := office_html(data)):
        return _unknown(suffix)
    html, problem = found
    document = within_limits([cleaner.block("prose", html)])
    return replace(document, problem=document.problem or problem)


def _rtf_text(data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    text = rtf_to_text(data.decode("cp1252", "replace"), errors="replace")  # type: ignore[no-untyped-call]
    # RTF spells a character beyond 16 bits as two halves.
    return plain_text.tidy(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _picture(suffix: str, data: bytes) -> Document | None:
    from PIL import UnidentifiedImageError

    if suffix != ".svg" and b"<svg" in data[:2000]:  # a web page, or code that draws
        return None
    try:
        tags = (f'<img src="{address}" alt="A picture of the student\'s">' for address in addresses(data))
        return within_limits(Block("page", tag) for tag in tags)
    except UnidentifiedImageError:
        return None


def _text(suffix: str, data: bytes, cleaner: Cleaner) -> Document:
    from grader.documents.markdown import markdown_html
    from grader.documents.notebook import notebook_blocks

    if (text := plain_text.text_in(suffix, data)) is None:
        return _unknown(suffix)
    if text.lstrip().startswith("{") and (suffix == ".ipynb" or '"cell_type"' in text[:2000]):
        return within_limits(notebook_blocks(text, cleaner))
    if suffix in (".html", ".htm"):
        return within_limits([cleaner.block("prose", text)])
    if suffix in plain_text.MARKDOWN:
        return within_limits([cleaner.block("prose", markdown_html(text))])
    text = cleaner.concealer.conceal(text)
    language = ".py" if suffix == ".ipynb" else suffix  # a script that was saved under a notebook's name
    if suffix in plain_text.PROSE or not lexer_for(language):
        return plain_text.prose(text)
    return within_limits([code_block(text, language)])


def _limit_processor(seconds: float) -> None:
    """The timer counts this process's own work, so a busy machine makes no file too slow."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        os.nice(NICENESS)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS refuses
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that a library's print is not taken for an answer
    send(answers, b"ready")
    while message := receive(sys.stdin.buffer):
        order = msgspec.msgpack.decode(message, type=Order)
        _limit_processor(order.seconds)
        try:
            document = read(order.suffix, order.data, Concealer(order.hidden))
        except ImportError:  # our fault, and so not to be stored as the file's
            raise
        except MemoryError:
            document = Document(problem="It takes too much memory to show. Download it.")
        except Exception:
            document = Document(problem="It is damaged or locked, and cannot be shown. Download it.")
        _limit_processor(0)
        send(answers, msgspec.msgpack.encode(document))


if __name__ == "__main__":
    main()
