"""A hands-on course on Claude tool use and RAG that grades itself."""

__version__ = "0.1.0"
