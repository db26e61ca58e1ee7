"""Tables read, and their columns made into attributes with one bit string for each category."""
