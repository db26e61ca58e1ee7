"""What the procedures other than 4ft share: the walk's counts made into tables, alone or in pairs."""
