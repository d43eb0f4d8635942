"""The LTI 1.3 protocol. All of it needs the `lti` extra."""
