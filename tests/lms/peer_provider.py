"""An OpenID provider that is django-oauth-toolkit's, in a process of its own.

    python peer_provider.py FOLDER

It prints its issuer. It then reads the client's redirect URI, and prints a line when it is ready.
"""

import sys
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import django
from django.conf import settings

from tests.lms.loopback import pems

CLIENT_ID, CLIENT_SECRET, PASSWORD = "fairmark", "an-invented-client-secret", "an invented password"
PEOPLE = {"ada": "ada@example.edu", "unverified": "ben@example.edu", "outsider": "zed@example.edu"}
SIGN_IN = """<!doctype html><link rel="icon" href="data:,"><form method="post">{% csrf_token %}{{ form }}
<input type="hidden" name="next" value="{{ next }}"><button>Log in</button></form>"""
urlpatterns = []


class ThreadingServer(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


def configure(folder):
    templates = [("django.template.loaders.locmem.Loader", {"registration/login.html": SIGN_IN})]
    settings.configure(
        SECRET_KEY="invented",
        ALLOWED_HOSTS=["localhost"],
        ROOT_URLCONF=__name__,
        INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")]
        + ["oauth2_provider"],
        MIGRATION_MODULES=dict.fromkeys(("auth", "contenttypes", "sessions", "oauth2_provider")),
        DATABASES={
            "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(folder, "provider.sqlite3")}
        },
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": {"loaders": templates}}
        ],
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": pems("provider")[0],
            "SCOPES": {scope: scope for scope in ("openid", "email", "profile")},
            "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Claims",
        },
    )
    django.setup()


def main(folder):
    global Claims
    configure(folder)
    from django.contrib.auth.models import User
    from django.contrib.auth.views import LoginView
    from django.core.handlers.wsgi import WSGIHandler
    from django.core.management import call_command
    from django.urls import include, path
    from oauth2_provider.models import Application
    from oauth2_provider.oauth2_validators import OAuth2Validator

    class Claims(OAuth2Validator):
        def get_additional_claims(self, request):
            return {"email": request.user.email, "email_verified": request.user.username != "unverified"}

    urlpatterns.extend(
        [path("o/", include("oauth2_provider.urls")), path("accounts/login/", LoginView.as_view())]
    )
    server = make_server("127.0.0.1", 0, WSGIHandler(), ThreadingServer, Quiet)
    print(f"http://localhost:{server.server_port}/o", flush=True)
    call_command("migrate", run_syncdb=True, verbosity=0)
    for username, email in PEOPLE.items():
        User.objects.create_user(username, email, PASSWORD)
    Application.objects.create(
        client_id=CLIENT_ID,
        client_secret=CLIENT_SECRET,
        client_type="confidential",
        authorization_grant_type="authorization-code",
        redirect_uris=input(),
        algorithm="RS256",
        skip_authorization=True,
    )
    print("ready", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main(sys.argv[1])
