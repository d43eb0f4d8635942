from test_public import solver

__all__ = ["solver"]
