"""What people read: the terminal, the notebook and the HTML report."""
