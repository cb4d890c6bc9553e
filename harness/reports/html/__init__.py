"""The static site: an overview and a page for each repro, every page whole in itself."""
