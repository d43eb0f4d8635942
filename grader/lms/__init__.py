"""The institution's side of the site: LTI 1.3 with an LMS, and sign-in by OpenID Connect."""
