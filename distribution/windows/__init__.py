"""The cross build for Windows. docs/distribution.md says what it makes."""
