"""What is built on the core. A feature imports the core and the features that it names."""
