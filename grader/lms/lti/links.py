"""Deep Linking: the signed answers with which an LMS adds a link to Fairmark, and its column."""

from fractions import Fraction
from typing import Any, NamedTuple

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from grader.lms.claims import Launch
from grader.lms.lti.keys import registration_of
from grader.lms.lti.services import line_item
from grader.lms.models import Platform

DATA = "https://purl.imsglobal.org/spec/lti-dl/claim/data"


class LinkChoice(NamedTuple):
    title: str
    assignment: str = ""  # none for the whole course
    out_of: Fraction = Fraction()


class _NewWindowLink(DeepLinkResource):
    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | {"window": {"targetName": "_blank"}}


def signed_answer(platform: Platform, launch: Launch, choice: LinkChoice, launch_url: str) -> str:
    link = _NewWindowLink().set_title(choice.title).set_url(launch_url)
    if choice.assignment:
        link.set_custom_params({"assignment": choice.assignment})
    if choice.out_of:
        link.set_lineitem(line_item(choice.assignment, choice.title, choice.out_of))
    asked: Any = {"data": launch.choosing.data if launch.choosing else None}
    answer: Any = DeepLink(registration_of(platform), launch.deployment, asked)
    message = answer.get_message_jwt([link])
    if message[DATA] is None:
        del message[DATA]
    return str(answer.encode_jwt(message))
