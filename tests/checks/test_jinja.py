import pytest

from workbench.checks.jinja import TemplateError, names_in, render

VARS = {"name": "Ida", "n": "5", "items": ["a", "b"], "none": None, "empty": [], "user": {"age": 3.0, "keys": "k"}}


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("<{{ name }}> & {{ missing }}{{ missing.deep }}{{ none }}\n", "<Ida> & \n"),
        ("{{ items }} {{ user }} {{ user.age }} {{ 1 < 2 }} {{ 4 / 2 }}", "a,b [object Object] 3 true 2"),
        ("{{ user.keys }} {{ items.length }} {{ items[1] }}{{ items[-1] }}", "k 2 b"),
        ("{% if empty %}yes{% endif %}{% if '' %}no{% elseif n > 3 %} more{% endif %}", "yes more"),
        ("{{ n + 1 }} {{ n * 2 }} {{ n == 5 }} {{ none or name }} {{ 'a' in items }}", "51 10 true Ida true"),
        ("{% for key, value in user %}{{ loop.index }}{{ key }}={{ value }};{% endfor %}", "1age=3;2keys=k;"),
        ("{% for item in missing %}x{% else %}none{% endfor %}", "none"),
        ("{% set sum = 0 %}{% for i in range(4) %}{% set sum = sum + i %}{% endfor %}{{ sum }}", "6"),
        ("{{ items | dump }} {{ ('{\"a\": 1}' | load).a }} {{ items | join('-') | upper }}", '["a","b"] 1 A-B'),
        ("{{ missing | default('x') }}{{ '' | default('y') }}{{ 2.5 | round }} {{ name.toUpperCase() }}", "x3 IDA"),
        ("{% raw %}{{ name }}{% endraw %}{# gone #}", "{{ name }}"),
        ("{{ name.__class__ }}{{ items.append }}{{ self }}{{ lipsum }}", ""),
    ],
)
def test_a_template_is_filled_in_as_nunjucks_would(template, text):
    assert render(template, VARS) == text


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{ env.HOME }}", "environment variable"),
        ("{{ env['HOME'] | default('x') }}", "environment variable"),
        ("{% include 'notes.txt' %}", "another file"),
        ("{{ name | uper }}", 'Did you mean "upper"'),
        ("one\n{% if %}", "Line 2"),
        ("{{ name.format(1) }}", "no method"),
        ("{{ name | load }}", "cannot be filled in"),
        ("{{ range(10 ** 9) }}", "100,000 numbers"),
        ("{{ 9 ** (9 ** 9) }}", "cannot be filled in"),
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "steps"),
        ("{% set s = name %}{% for a in range(99) %}{% set s = s ~ s %}{% endfor %}", "characters"),
        ("{% set s = [] %}{% for a in range(99) %}{% set s = [s, s] %}{% endfor %}{{ s }}", "steps"),
        ("{{ name | indent(10 ** 12) }}", "characters"),
        ("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}", "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_what_a_template_may_not_do_is_refused_with_its_cause(template, cause):
    with pytest.raises(TemplateError, match=cause):
        render(template, VARS)


def test_the_names_of_a_template_leave_out_its_own():
    assert names_in("{% for item in items %}{{ item }}{{ loop.index }}{{ user.name }}{% endfor %}") == ["items", "user"]
