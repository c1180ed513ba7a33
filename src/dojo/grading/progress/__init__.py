"""What is kept between a learner's runs, and the status and hints that come from it. No check is run here."""
