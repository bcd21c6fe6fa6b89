"""A result for people: CSV tables, plots, sequence diagrams and one page that holds them."""

from scenarios.report.page import mermaid_of, notebook_html, write_report

__all__ = ["mermaid_of", "notebook_html", "write_report"]
