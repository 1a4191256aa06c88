"""Bytes to raw tables and back. It knows no label, id or model."""
