"""What people type and save, read into the rules' own terms; and games and strategies in words."""
