"""Django's settings, for every command and for the site.

Two things are known only at run time. `gradebook.database.open_gradebook` chooses the database, and
`web.config` adds what depends on the site's address. To write a migration:

    python -m django makemigrations --settings grader.django_settings
"""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_VALIDATORS = {
    "UserAttributeSimilarity": {"user_attributes": ("username", "name")},
    "MinimumLength": {"min_length": 10},
    "CommonPassword": {},
    "NumericPassword": {},
}

INSTALLED_APPS = [
    "django.contrib.contenttypes",
    "django.contrib.auth",
    "django.contrib.sessions",
    "grader.gradebook",
    "grader.marking",
    "grader.workers",
    "grader.web",
    "grader.lms",
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False
LOGGING_CONFIG = None

ROOT_URLCONF = "grader.web.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "grader.web.access.harden",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "grader.web.access.limit_size",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_PACKAGE / part / "templates" for part in ("web", "reports", "lms")],
        "OPTIONS": {
            "environment": "grader.web.rendering.environment",
            "context_processors": ["grader.lms.context.for_templates"],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_NUMBER_FILES = 200

AUTH_USER_MODEL = "web.Account"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in _VALIDATORS.items()
]
LOGIN_URL = "sign-in"
LOGOUT_REDIRECT_URL = "sign-in"
CSRF_FAILURE_VIEW = "grader.web.views.common.stale_form"
CSRF_COOKIE_HTTPONLY = True
SECURE_HSTS_SECONDS = 365 * 24 * 3600  # sent over TLS only
SECURE_HSTS_INCLUDE_SUBDOMAINS = True
SECURE_HSTS_PRELOAD = True
