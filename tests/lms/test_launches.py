"""Registration, launches, and who gets which account, against the fake Canvas and Moodle."""

import time

import pytest

from tests.lms.fake_lms import (
    ASSISTANT,
    INSTRUCTOR,
    LEARNER,
    LTI,
    ROLE,
    FakeLms,
    LmsUser,
    form_of,
    run_sql,
    who_is,
)
from tests.lms.loopback import key
from tests.web.serving import ROSTER, Visitor, find, text

pytestmark = pytest.mark.docker
TEACHER = LmsUser("t1", "Ines Duarte", roles=INSTRUCTOR)
ZOE = LmsUser("z1", "Zoë O'Neil", "zoe@example.edu", "zoe26")


@pytest.fixture(scope="module")
def site(start):
    """With a roster from a file, on which Ben has a password, and a connected course in Canvas."""
    with start() as server, FakeLms("canvas") as server.lms:
        server.ines.send_form("/people/roster/", files={"file": ("roster.csv", ROSTER)})
        server.ben = Visitor(server).join(server.ines.links()["ben02"])
        assert "Fairmark is registered" in server.lms.register(server.ines).text
        server.lms.add(TEACHER, ZOE)
        assert "Course c1 is connected. The LMS lists 1 student." in text(
            server.lms.connect(server.ines, TEACHER)
        )
        yield server


def launched(site, person, lms=None, **what):
    """Who is signed in after a launch, and the page that it ends on."""
    visitor = Visitor(site)
    page = (lms or site.lms).launch(visitor, person, **what)
    return who_is(visitor), text(page)


def confirm(site, person, answer):
    [(number,)] = site.rows(f"SELECT id FROM lms_identity WHERE subject = '{person.sub}'")
    return text(site.ines.send_form("/lms/confirm/", {f"person-{number}": answer}))


def test_each_role_lands_on_its_own_page_for_the_linked_assignment(site):
    site.lms.add_link(Visitor(site), TEACHER, "Toy")
    assert site.lms.links["c1", "Toy"]["lineItem"]["scoreMaximum"] == 25
    mara = LmsUser("m1", "Mara Costa", roles=ASSISTANT)
    for person, account, path in [
        (ZOE, "Student, signed in as zoe26", "/assignments/toy/"),
        (mara, "Marker, signed in as mara-costa", "/marking/toy/"),
        (TEACHER, "Instructor, signed in as ines", "/class/toy/"),
        (LmsUser("t2", "Ines", roles=INSTRUCTOR), "Instructor, signed in as ines-2", "/class/toy/"),
    ]:
        visitor = Visitor(site)
        assert site.lms.launch(visitor, person, link="Toy").url == site.url + path
        assert who_is(visitor) == account


def test_staff_who_come_only_from_the_lms_must_launch_again_each_day(site):
    def hours_signed_in(person):
        site.lms.launch(visitor := Visitor(site), person)
        [expires] = [cookie.expires for cookie in visitor.cookies if cookie.name == "fairmark-session"]
        return round((expires - time.time()) / 3600)

    assert hours_signed_in(LmsUser("m1", "Mara Costa", roles=ASSISTANT)) == 12
    assert hours_signed_in(ZOE) == 14 * 24


def test_an_unreleased_assignment_stays_hidden_from_students(site):
    site.lms.add_link(Visitor(site), TEACHER, "Next week&#39;s surprise")
    account, page = launched(site, ZOE, link="Next week's surprise")
    assert account and "not open yet" in page and "surprise" not in page
    account, page = launched(site, ZOE, choose=True)
    assert not account and "Only a course's instructors" in page and "surprise" not in page


@pytest.mark.parametrize(
    ("tampering", "message"),
    [
        ({"claims": {"exp": int(time.time()) - 5}}, "expired"),
        ({"claims": {"exp": ...}}, 'missing the "exp"'),
        ({"signed": (key("a stranger's"), "RS256")}, "Signature verification failed"),
        ({"signed": (None, "none")}, "not valid"),
        ({"signed": ("a shared secret, of thirty-two bytes", "HS256")}, "not valid"),
        ({"claims": {"iss": "http://localhost:1"}}, "another issuer"),
        ({"claims": {"aud": "another-tool"}}, "another tool"),
        ({"claims": {"azp": "another-tool"}}, "another tool"),
        ({"claims": {"nonce": "made-up"}}, "has been used, or has run out"),
        ({"claims": {"nonce": ...}}, "has been used, or has run out"),
        ({"claims": {"sub": ...}}, "Must have a user"),
        ({"claims": {f"{LTI}version": "1.1"}}, "Incorrect version"),
        ({"claims": {f"{LTI}roles": "Learner"}}, "Expected `array`"),
        ({"claims": {f"{LTI}resource_link": []}}, "could not be read"),
        ({"claims": {f"{LTI}deployment_id": "another"}}, "not connected"),
        ({"claims": {f"{LTI}context": ...}}, "not connected"),
        ({"course": "another"}, "not connected"),
    ],
)
def test_a_bad_launch_signs_nobody_in(site, tampering, message):
    account, page = launched(site, ZOE, **tampering)
    assert account is None
    assert message in page


def test_a_clock_that_is_ahead_and_a_list_of_audiences_are_fine(site):
    claims = {"iat": int(time.time()) + 20, "aud": ["other", site.lms.client_id], "azp": site.lms.client_id}
    assert launched(site, ZOE, claims=claims)[0] == "Student, signed in as zoe26"


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(site):
    zoe = Visitor(site)
    form = site.lms.token_form(zoe, ZOE)
    thief = Visitor(site, zoe.cookies)
    zoe.post(*form)
    assert who_is(zoe)
    assert "has been used" in text(thief.post(*form)) and not who_is(thief)

    victim = Visitor(site)
    assert "another browser" in text(victim.post(*site.lms.token_form(zoe, ZOE))) and not who_is(victim)

    (url, own), (_, other) = site.lms.token_form(victim, ZOE), site.lms.token_form(zoe, TEACHER)
    assert "has been used" in text(victim.post(url, other | {"state": own["state"]})) and not who_is(victim)


@pytest.mark.parametrize("token", ["", "a.b.c", "e30.W10.", "e30.e30.", "\0", "bnVsbA.bnVsbA."])
def test_nonsense_is_refused(site, token):
    assert Visitor(site).post("/lti/launch/", {"id_token": token, "state": token}).status_code == 403
    assert Visitor(site).post("/lti/login/", {"iss": token, "login_hint": "x"}).status_code == 403


def test_another_course_s_teacher_gets_nothing(site):
    other, visitor = LmsUser("t9", "Other Teacher", roles=INSTRUCTOR), Visitor(site)
    assert "/sign-in/" in site.lms.launch(visitor, other, course="c9").url and not who_is(visitor)
    choices = launched(site, other, course="c9", choose=True)[1]
    assert "not connected" in choices and "surprise" not in choices
    # Nor does it help to get our instructor to send their offer.
    answer = site.ines.send_form("/lms/courses/", {"offer": visitor.cookies["fairmark-offer"]})
    assert "No course is waiting" in text(answer)
    assert site.rows("SELECT context FROM lms_lmscourse WHERE context = 'c9'") == []


def test_another_school_s_canvas_is_not_ours(site):
    with FakeLms("canvas") as other:
        other.tool, other.key_name = site.lms.tool, "another school"
        opened = other.address(ZOE)
        visitor = Visitor(site)
        assert "not registered" in visitor.post(*form_of(visitor.get(opened))).text
        other.register(site.ines)
        account, page = launched(site, ZOE, other)  # the same issuer, course id and subject
        assert account is None and "not connected" in page


@pytest.mark.parametrize(
    "roles",
    [
        [],
        [f"{ROLE}institution/person#Instructor", f"{ROLE}system/person#Administrator"],
        [f"{ROLE}membership#Mentor"],
        [*LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
    ],
)
def test_only_a_role_in_the_course_counts(site, roles):
    account, page = launched(site, LmsUser("x1", "Someone Else", roles=roles))
    assert account is None and "Only a course's students" in page


def test_a_student_who_teaches_elsewhere_is_a_student(site):
    roles = [*LEARNER, f"{ROLE}institution/person#Instructor", *ASSISTANT]
    assert launched(site, LmsUser("g1", number="grad1", roles=roles))[0] == "Student, signed in as grad1"


def test_roles_follow_the_lms_and_never_cross_between_students_and_staff(site):
    def as_role(roles):
        return launched(site, LmsUser("r1", "Rae Kim", roles=roles))[0]

    assert as_role(INSTRUCTOR) == "Instructor, signed in as rae-kim"
    assert as_role(ASSISTANT) == "Marker, signed in as rae-kim"
    assert as_role(LEARNER) is None
    [(account,)] = site.rows("SELECT id FROM web_account WHERE username = 'rae-kim'")
    site.ines.send_form(f"/people/staff/{account}/disable/", {"on": "on"})
    assert as_role(INSTRUCTOR) is None
    assert launched(site, LmsUser(ZOE.sub, roles=INSTRUCTOR))[0] is None
    assert launched(site, LmsUser(TEACHER.sub, roles=ASSISTANT))[0] is None


def test_the_subject_alone_says_who_it_is(site):
    renamed = LmsUser(ZOE.sub, "Ada Okafor", "ada@example.edu", "ada01")
    assert launched(site, renamed)[0] == "Student, signed in as zoe26"
    assert site.rows("SELECT email FROM gradebook_student WHERE id = 'zoe26'") == [(ZOE.email,)]
    assert launched(site, ZOE)[0] == "Student, signed in as zoe26"


def test_people_whom_the_lms_does_not_name_are_kept_apart(site):
    accounts = {launched(site, LmsUser(sub))[0] for sub in ("n1", "n2", "n1")}
    assert len(accounts) == 2 and all(
        account.startswith("Student, signed in as lms-") for account in accounts
    )


def test_the_institution_s_id_links_a_record_that_nobody_has_used(site):
    assert launched(site, LmsUser("c1", "Min-seo Cho", number="CHO03"))[0] == "Student, signed in as cho03"
    site.ines.send_form("/lms/unlink/", {"username": "cho03"})
    assert launched(site, LmsUser("c1", "Min-seo Cho", number="CHO03"))[0] is None


def test_a_student_who_becomes_an_assistant_is_unlinked_first(site):
    sam = LmsUser("p1", "Sam Reyes", number="sam27")
    assert launched(site, sam)[0] == "Student, signed in as sam27"
    sam.roles = ASSISTANT
    assert "ask an instructor to unlink" in launched(site, sam)[1]
    site.ines.send_form("/lms/unlink/", {"username": "sam27"})
    assert launched(site, sam)[0] == "Marker, signed in as sam-reyes"


@pytest.mark.parametrize(
    "person",
    [
        LmsUser("w1", "Mallory", "DEV@example.edu"),
        LmsUser("w2", "Dev Raman"),
        LmsUser("w3", "Ben Lindqvist", "ben@example.edu", "ben02"),  # he has a password
        LmsUser("w4", "Mallory", number="zoe26"),  # she is linked
        LmsUser("w5", "Mallory", number="ines"),
    ],
    ids=lambda person: person.sub,
)
def test_a_likeness_takes_over_no_account(site, person):
    account, page = launched(site, person)
    assert account is None and "must first confirm" in page
    page = site.ines.get("/lms/").text
    assert "needs you" in page
    assert 'value="dev04" selected' not in page and 'value="zoe26" selected' not in page


def test_an_instructor_confirms_and_can_undo_it(site):
    eva, twin = LmsUser("e1", "Eva Novak", "eva@example.edu"), LmsUser("e2", "Eva Novak")
    assert launched(site, eva)[0] is launched(site, twin)[0] is None
    assert "Confirmed 0" in confirm(site, eva, "ada01")
    assert "Confirmed 1" in confirm(site, twin, "eva05")
    wrong = Visitor(site)
    site.lms.launch(wrong, twin)
    assert who_is(wrong) == "Student, signed in as eva05"

    assert "is unlinked" in text(site.ines.send_form("/lms/unlink/", {"username": "eva05"}))
    assert who_is(wrong) is None and launched(site, twin)[0] is None
    confirm(site, eva, "eva05")
    confirm(site, twin, "/new")
    assert launched(site, eva)[0] == "Student, signed in as eva05"
    assert launched(site, twin)[0].startswith("Student, signed in as lms-")


@pytest.mark.parametrize("flavour", ["canvas", "moodle"])
def test_the_roster_follows_the_lms(site, flavour):
    def enrolled():
        return {row[0] for row in site.rows("SELECT id FROM gradebook_student WHERE enrolled")} - before

    def read():
        return text(site.ines.send_form("/lms/courses/roster/", {"id": course}))

    before = {row[0] for row in site.rows("SELECT id FROM gradebook_student WHERE enrolled")}
    students = [
        LmsUser(f"{flavour}-{n}", f"Invented {flavour} {n}", number=f"{flavour}{n}") for n in range(105)
    ]
    with FakeLms(flavour) as lms:
        lms.register(site.ines)
        lms.add(TEACHER, LmsUser("ta", "An Assistant", roles=ASSISTANT), *students)
        assert "The LMS lists 105 students" in text(lms.connect(site.ines, TEACHER))
        assert enrolled() == {student.number for student in students}
        [(course,)] = site.rows("SELECT max(id) FROM lms_lmscourse")

        for section in ("Tusday", "Tuesday"):
            site.ines.send_form("/lms/courses/section/", {"id": course, "section": f"{section} {flavour}"})
        placed = site.rows(f"SELECT id FROM gradebook_student WHERE ids ->> 'section' = 'Tuesday {flavour}'")
        assert len(placed) == 105

        leaver = Visitor(site)
        lms.launch(leaver, students[0])
        del lms.courses["c1"][students[0].sub]
        students[1].status = "Inactive"
        assert f"work and marks kept: {flavour}0, {flavour}1." in read()
        assert enrolled() == {student.number for student in students[2:]} and who_is(leaver) is None
        assert before <= {row[0] for row in site.rows("SELECT id FROM gradebook_student WHERE enrolled")}

        lms.courses["c1"].clear()
        assert "lists no students" in read()
    assert "did not answer" in read()
    assert len(enrolled()) == 103
    assert "is disconnected" in text(site.ines.send_form("/lms/courses/disconnect/", {"id": course}))


def test_sections_come_from_the_lms_and_replace_none_that_was_set_here(site):
    def section_after(named):
        launched(site, LmsUser("sec1", number="sec1", section=named))
        return site.rows("SELECT ids ->> 'section' FROM gradebook_student WHERE id = 'sec1'")[0][0]

    assert [section_after(named) for named in ("", "Lab A", "Lab B", "")] == [None, "Lab A", "Lab B", "Lab B"]
    run_sql(
        site, "UPDATE gradebook_student SET ids = json_set(ids, '$.section', 'Evening') WHERE id = 'sec1'"
    )
    assert section_after("Lab C") == "Evening"


def test_two_who_claim_one_id_both_wait(site):
    with FakeLms("moodle") as lms:
        lms.register(site.ines)
        claimants = [LmsUser("a", "Mallory", number="ada01"), LmsUser("b", "Ada Okafor", number="ada01")]
        lms.add(TEACHER, *claimants)
        lms.connect(site.ines, TEACHER)
        assert [launched(site, person, lms)[0] for person in claimants] == [None, None]


def test_a_registration_link_works_once_and_a_failure_does_not_use_it(site):
    link = find('id="link">(.*?)<', site.ines.send_form("/lms/invite/"))
    admin = Visitor(site)
    assert "for the LMS's administrator" in text(admin.get(link))
    with FakeLms("moodle") as lms:
        assert "has been used" in text(admin.get(lms.registration_address(link[:-3] + "/")))
        assert "answered 404" in text(admin.get(link, params={"openid_configuration": f"{lms.url}/none"}))
        assert "not an LTI registration" in text(
            admin.get(link, params={"openid_configuration": f"{lms.url}/keys"})
        )
        assert "https://" in text(admin.get(link, params={"openid_configuration": "ftp://localhost/"}))
        assert "Fairmark is registered" in text(admin.get(lms.registration_address(link)))
        assert "has been used" in text(admin.get(lms.registration_address(link)))
        assert "registered already" in text(lms.register(site.ines))


def test_each_setting_of_a_registration_is_checked_and_named(site):
    given = {
        "issuer": "canvas",
        "login_url": "http://lms.invalid/auth",
        "token_url": "https://[",
        "audience": "x",
    }
    page = text(site.ines.send_form("/lms/register/", given))
    for label in ("Issuer (platform ID)", "Authentication request URL", "Access token URL", "names one"):
        assert f"{label} This must be an address that begins with https://" in page
    assert "Client ID This field is required" in page


def test_only_the_public_key_is_shown(site):
    [shown] = Visitor(site).get("/lti/keys/").json()["keys"]
    assert shown.keys() == {"kty", "n", "e", "kid", "alg", "use"}
    assert "PRIVATE" not in site.ines.get("/lms/").text
