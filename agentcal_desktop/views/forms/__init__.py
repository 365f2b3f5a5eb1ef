"""What all forms share, and the fields and small forms that several pages use."""
