"""What the warehouse says about itself: status, checks and the data dictionary."""
