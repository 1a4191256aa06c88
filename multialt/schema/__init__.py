"""What a cell says, and how a column of cells becomes numbers. It knows no file."""
