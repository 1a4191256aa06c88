"""`python -m multialt`."""

from multialt.cli import main

if __name__ == "__main__":
    main()
