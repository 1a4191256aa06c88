"""`python -m multialt`."""

from multialt.cli import main

main()
