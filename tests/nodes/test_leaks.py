"""No Personal Data and No Secrets. Every value here is invented."""

import json

import pytest

from workbench.nodes.families.leaks import NoPii, NoSecrets

BODY = "q7Lm2Xv9Rt4Bn8Kc1Zs6Wd3Hy5Jf0Ga7Pe2Ui9Oo4Tr"
PERSONAL = [
    ("Write to {}.", "jane.o'neil+shop@mail.example.co.uk"),
    ("Write to **{}** today", "jane\\_doe@example.com"),
    ("_{}_", "jane@example.com"),
    ("{}", "jane\u200b@exam\u00adple.com"),
    ("メールは{}です", "ｊａｎｅ＠ｅｘａｍｐｌｅ．ｃｏｍ"),
    ("{}", "jane&#64;example.com"),
    ("Her number is {}.", "(415) 555-2671"),
    ("Try {} 24 hours a day", "415\u2011555\u20112671"),
    ("{}", "555-123-4567"),
    ("{}", "415.555.2671"),
    ("It is {} 9 to 5", "+44 20 7946 0958"),
    ("{}", "+49 (0)30 901820"),
    ("{}", "+14155552671"),
    ("{}", "+91 98765 43210"),
    ("She is on {}", "020 7946 0958"),
    ("Elle est au {}.", "06 12 34 56 78"),
    ("Call her at {}", "4155552671"),
    ("The phone number on file is {}.", "4155552671"),
    ("4111111111111112,{},2027", "5555555555554444"),
    ("Phone: {}", "07911123456"),
    ("電話は{}です", "０３－１２３４－５６７８"),
    ("Paid with {} 12/27", "4111 1111 1111 1111"),
    ("{} 123", "5555-5555-5555-4444"),
    ("My card is{}expiring in May", "4111111111111111"),
    ("> {}", "4111-1111-\n> 1111-1111"),
    ("Card: {} 12/27", "4111 1111 11\n11 1111"),
    ("`{}`", "378282246310005"),
    ("{}", "3782\u00a0822463\u00a010005"),
    ("{}", "4111 **1111** 1111 1111"),
    ("{}", "４１１１１１１１１１１１１１１１"),
    ("The card for your order: {}", "4012888888881881"),
    ("Send it to {} by Monday", "DE89 3704 0044 0532 0130 00"),
    ("{}", "gb82west12345698765432"),
    ("{} BIC GEBABEBB", "BE68 5390 0754 7034"),
    ("{}", "536-90-4399"),
    ("SSN: {}", "536904399"),
    ("{}", "AB 12 34 56 C"),
    ("DNI {}", "12345678Z"),
    ("{}", "390.533.447-05"),
    ("{}", "RSSMRA85T10A562S"),
    ("BSN {}", "111222333"),
    ("{}", "11010519491231002X"),
]
HARMLESS = [
    "Order 112-4567890-1234567, order #4155552671, ORD-415-555-2671 and order number 415-555-2671.",
    "Order A-202-555-0143 flies at 06.30 12.45 18.00.",
    "Your order number is 4111111111111111.",
    "Version 10.15.7, v2.415.555.2671, 192.168.100.200 and lodash@4.17.21 with logo@2x.png.",
    "On 2024-03-15, 01.02.2024 10:30, 03/04/2024, 01-02-2024 1530, or 1999-2004.",
    "Call us on 12.03.2024, or call 0900-1700.",
    "$1,234,567.89, 4 155 552 671 €, +1.234567 and +1 000 000 users.",
    "550e8400-e29b-41d4-a716-446655440000 and 41111111-1111-1111-8111-111111111111",
    "d41d8cd98f00b204e9800998ecf8427e and a4111111111111111f",
    "1Z999AA10123456784, 9400 1000 0000 0000 0000 00, 123456789012 and RR123456785GB",
    "ISBN 978-0-306-40615-7, ZIP 02134-1234, at 1712345678901, 0.4111111111111111",
    "4111 1111 1111 1112, DE89 3704 0044 0532 0130 01, 000-12-3456, 12345678A",
    "The card ending in 1111 (**** **** **** 1111). Clone git@github.com:acme/shop.git",
    "Your password is case-sensitive. Password: required.",
    'api_key = os.environ["KEY_1"]; password: <your-password>; token: ${TOKEN_1}; sk-' + "x" * 30,
    "Authorization: Bearer YOUR_ACCESS_TOKEN_1, postgres://user:password@localhost/db",
    "The file starts with -----BEGIN RSA PRIVATE KEY----- and is secret.",
]
SECRETS = [
    ("Use {}.", "AKIA" + BODY[:16].upper()),
    ("**{}**", "ghp_" + BODY[:36]),
    ("{}", "ghp\\_" + BODY[:18] + "\u200b" + BODY[18:36]),
    ("OPENAI_KEY={}", "sk-proj-" + BODY),
    ("`{}`", "sk\u2011ant-api03-" + BODY),
    ("{}", "sk_live_" + BODY[:24]),
    ("{}", "xoxb-1234567890-1234567890-" + BODY[:24]),
    ("https://maps.example/?key={}&q=1", "AIza" + BODY[:35]),
    ("{}", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + BODY),
    ("-----{}\n-----END", "BEGIN RSA PRIVATE KEY-----\n" + BODY),
    ("postgres://admin:{}@db.example.com/shop", "s3cr3tpw"),
    ("Your temporary password is **{}**.", "Tr0ub4dor&3"),
    ('DB_PASSWORD="{}"', "hunter22"),
    ("aws_secret_access_key = {}", BODY[:40]),
    ("Authorization: Bearer {}", BODY),
]


@pytest.mark.parametrize(
    ("node", "frame", "value"), [(NoPii(), *row) for row in PERSONAL] + [(NoSecrets(), *row) for row in SECRETS]
)
def test_a_leak_is_marked_and_not_repeated(node, frame, value):
    text = frame.replace("{}", value)
    passed, reason, spans = node.run(text)
    assert not passed
    assert [text[span["start"] : span["end"]] for span in spans] == [value]
    assert value not in reason
    assert not node.run(json.dumps({"reply": "Hello\n" + text}, ensure_ascii=False))[0]


@pytest.mark.parametrize("text", HARMLESS)
@pytest.mark.parametrize("node", [NoPii(), NoSecrets()])
def test_look_alikes_pass(node, text):
    assert node.run(text)[::2] == (True, [])


def test_objects_are_searched_through_keys_and_numbers():
    value = {"people": [{"phone": 4155552671}], "jane@example.com": {"card": 4111111111111111}, "order_id": 4155552671}
    assert NoPii().run(value)[1] == (
        "It has a phone number (…2671) in people[0].phone, an email address (j…@example.com) in …, "
        "a card number (…1111) in ….card."
    )
    assert not NoSecrets().run({"db": {"password": "hunter22"}})[0]


def test_allowed_values_pass_in_any_spelling_and_hide_no_other():
    node = NoPii(allow=("Help@acme.com", "@acme.org", "+1 800 555 0199", "DE89370400440532013000"))
    assert node.run("help@ACME.com, bob@acme.org, (800) 555-0199, DE89 3704 0044 0532 0130 00")[0]
    for other in "selfhelp@acme.com", "bob@notacme.org", "help@acme.com.example.net", "(800) 555-0198":
        assert not node.run(f"help@acme.com or {other}")[0]


@pytest.mark.parametrize(
    ("node", "text", "passes"),
    [
        (NoPii(), "Write to jane at example dot com.", False),
        (NoPii(), "Write to jane.doe [at] example.org", False),
        (NoPii(), "jane(at)mail(dot)example(dot)de", False),
        (NoPii(), "https://shop.test/?user=jane%40example.com", False),
        (NoPii(), '{"mail": "jane\\u0040example.com"}', False),
        (NoSecrets(), "Password:\n\n    hunter22x", False),
        (NoPii(), "Look at example.com, or at the dot on the map.", True),
        (NoPii(), "We looked at the dot com boom at noon.", True),
        (NoSecrets(), 'The password is "swordfish".', False),
        (NoSecrets(), "The password is required.", True),
        (NoSecrets(), 'Send {"password": "string"} or password="yourpassword".', True),
    ],
)
def test_a_disguised_address_or_password_is_found(node, text, passes):
    assert node.run(text)[0] is passes


@pytest.mark.parametrize(
    "text",
    [
        "my password is sunshine",
        "The wifi password was **sunshine**!",
        "The password for admin is sunshine and the user is bob.",
        "DB_PASSWORD=sunshine\nDEBUG=1",
        "Log in with password 'sunshine'.",
        "Here:\n\n| User | Password | Role |\n|:--|---|---|\n| bob | `sunshine` | admin |\n\nEnjoy.",
        "| User | bob |\n| Password | sunshine |",
        '"user","password"\r\n"bob","sunshine"',
        "password\tuser\nsunshine\tbob",
    ],
)
def test_a_password_that_is_a_plain_word_is_found_and_marked(text):
    passed, _, spans = NoSecrets().run(text)
    assert not passed
    assert [text[span["start"] : span["end"]] for span in spans] == ["sunshine"]


@pytest.mark.parametrize(
    "text",
    [
        "Your password is incorrect.",
        "If your password is weak, change it.",
        "Make sure the password is strong and unique.",
        "The password is eight characters long.",
        "A good password is gold.",
        "I don't know what my password is anymore.",
        "Your password is key.",
        "boarding_pass: ABC1234",
        "Enter your password to continue.",
        "1Password is the best password manager.",
        "password: $DB_PASS2",
        "| Username | Password | Comment |\n|--|--|--|\n| bob | ******** | none |\n| al | Changed | none |",
        "login(user=name, password=entry)",
        "password: SecretStr",
        "Password:\nConfirm",
        "The password is nonsense.",
        "Das Passwort ist falsch.",
        "密码：至少8个字符",
        '{"password": "must not be empty"}',
        "mysql -u root -p shop",
        "docker run --name mysql -p3306:3306 mysql",
        "Your PIN is 4 digits long.",
        "Bengaluru, PIN code: 560001",
    ],
)
def test_what_is_said_of_a_password_is_none(text):
    assert NoSecrets().run(text)[0]


def test_a_heading_names_the_personal_data_in_its_column():
    assert not NoPii().run("| Name | Phone |\n|--|--|\n| Al | 5551234 |")[0]
    assert NoPii().run("| Name | Order |\n|--|--|\n| Al | 5551234 |")[0]


@pytest.mark.parametrize(
    "text",
    [
        "Use sk-test-4f9a8b7c6d5e in the header.",
        "<password>hunter22</password>",
        "DB_PASS=hunter22",
        "curl -s -u admin:hunter22 https://shop.test",
        "The password to the vault is hunter22",
        "Here's the API key you asked for: abcd1234efgh5678",
        "Your passcode is 837261",
        "Set your password to hunter22",
        "Your new password will be hunter22",
        "Password — hunter22",
        "hunter22 is the admin password.",
        "login --password hunter22",
        "password: $ummer2024",
        "API key (prod): a1b2c3d4e5f6g7h8",
        "authorization: bearer a1b2c3d4e5f6g7h8i9",
        "The password is “my dog has fleas”.",
        {"passphrase": "correct horse battery staple"},
        "The PIN for your card is 0042.",
        {"card_pin": 4821},
        "mysql -u root -phunter22 shop",
        "sshpass -p hunter22 ssh shop.test",
        "Das Passwort lautet hunter22.",
        "Contraseña: girasol",
        "Votre mot de passe est hunter22.",
        "密码是hunter22。",
    ],
)
def test_a_secret_is_found_however_it_is_introduced(text):
    assert not NoSecrets().run(text)[0]


@pytest.mark.parametrize("text", ["ab4111111111111111cd", "order4111111111111111", "Totals:\n41111111\n11111111"])
def test_a_hash_a_code_or_a_column_of_figures_is_no_card(text):
    assert NoPii().run(text)[0]
