description: Text assertions
prompts:
- '{{text}}'
providers:
- echo
tests:
- description: curly apostrophe is not straight
  vars:
    text: It’s ready
  assert:
  - type: contains
    value: It's
- description: dash is not a hyphen
  vars:
    text: pages 3–5
  assert:
  - type: icontains
    value: PAGES 3-5
- description: no-break space is not a space
  vars:
    text: 10 kg
  assert:
  - type: contains
    value: 10 kg
- description: part of a word counts
  vars:
    text: unsubscribed
  assert:
  - type: contains
    value: subscribe
- description: part of a number counts
  vars:
    text: Total 1250
  assert:
  - type: contains
    value: 25
- description: grouped number is other text
  vars:
    text: 1,000
  assert:
  - type: equals
    value: '1000'
- description: fence is not removed for equals
  vars:
    text: "```\nyes\n```"
  assert:
  - type: equals
    value: yes
- description: bold is not removed
  vars:
    text: '**Lyon** is big'
  assert:
  - type: starts-with
    value: Lyon
- description: equals a Boolean
  vars:
    text: 'true'
  assert:
  - type: equals
    value: true
- description: not-equals in another case
  vars:
    text: OK
  assert:
  - type: not-equals
    value: ok
- description: contains the number zero
  vars:
    text: 0 left
  assert:
  - type: contains
    value: 0
- description: contains a list
  vars:
    text: a b
  assert:
  - type: contains
    value:
    - a
    - b
- description: two spaces are not one
  vars:
    text: red  fox
  assert:
  - type: contains
    value: red fox
- description: value with a space at its end
  vars:
    text: cats
  assert:
  - type: contains
    value: 'cat '
- description: icontains accented capitals
  vars:
    text: ÉCOLE fermée
  assert:
  - type: icontains
    value: école
- description: not-icontains a ligature
  vars:
    text: ﬁnal
  assert:
  - type: not-icontains
    value: FINAL
- description: contains-all comma text is trimmed
  vars:
    text: tea and milk
  assert:
  - type: contains-all
    value: milk ,  tea
- description: contains-any numbers
  vars:
    text: code 404
  assert:
  - type: contains-any
    value:
    - 500
    - 404
- description: not-icontains-any none present
  vars:
    text: All good
  assert:
  - type: not-icontains-any
    value:
    - ERROR
    - sorry
- description: not-icontains-all both present
  vars:
    text: Salt and Pepper
  assert:
  - type: not-icontains-all
    value:
    - salt
    - pepper
- description: starts-with a dot is literal
  vars:
    text: ab
  assert:
  - type: starts-with
    value: a.
- description: not-starts-with other case
  vars:
    text: sure thing
  assert:
  - type: not-starts-with
    value: Sure
- description: regex slashes are literal
  vars:
    text: Hello
  assert:
  - type: regex
    value: /hello/i
- description: regex word class is ASCII
  vars:
    text: café
  assert:
  - type: regex
    value: ^\w+$
- description: regex dot stops at a carriage return
  vars:
    text: "a\rb"
  assert:
  - type: regex
    value: a.b
- description: regex any character class
  vars:
    text: "a\nb"
  assert:
  - type: regex
    value: a[^]b
- description: regex lookbehind and backreference
  vars:
    text: $55
  assert:
  - type: regex
    value: (?<=\$)(\d)\1
- description: regex Python group is invalid
  vars:
    text: ab
  assert:
  - type: regex
    value: (?P<x>a)b
- description: regex from a var
  vars:
    text: ID-77
    code: ID
  assert:
  - type: regex
    value: ^{{code}}-\d{2}$
- description: levenshtein counts case
  vars:
    text: ABCD
  assert:
  - type: levenshtein
    value: abcd
    threshold: 3
- description: not-levenshtein far apart
  vars:
    text: kitten
  assert:
  - type: not-levenshtein
    value: elephants
    threshold: 2
- description: word-count counts a lone dash
  vars:
    text: well - known fact
  assert:
  - type: word-count
    value: 4
- description: word-count min only
  vars:
    text: one two
  assert:
  - type: word-count
    value:
      min: 3
- description: unknown type
  vars:
    text: fine
  assert:
  - type: contains
    value: fine
  - type: relevance
    value: fine
