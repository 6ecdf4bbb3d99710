"""Lexigraph: one word graph from text, dictionaries and knowledge graphs, and two models that use it.

The public names are listed in `__init__.pyi`. Each is imported when it is first used, so `import lexigraph` loads no
torch, Streamlit or database driver.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
