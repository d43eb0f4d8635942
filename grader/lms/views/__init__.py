"""The pages: what an LMS opens, what instructors manage, and the OpenID Connect sign-in."""
