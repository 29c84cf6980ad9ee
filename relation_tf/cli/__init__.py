"""The commands. Each module declares its absl flags, calls the API and prints."""
