description: Weights, thresholds, sets and defaults
prompts:
- '{{text}}'
providers:
- echo
defaultTest:
  vars:
    word: ok
  threshold: 0.5
  assert:
  - type: contains
    value: '{{word}}'
tests:
- description: default threshold is met
  vars:
    text: ok red
  assert:
  - type: contains
    value: blue
- description: default threshold is missed
  vars:
    text: ok red
  assert:
  - type: contains
    value: blue
  - type: contains
    value: green
- description: own threshold wins
  vars:
    text: ok red
  threshold: 0.9
  assert:
  - type: contains
    value: blue
- description: only the default assertion
  vars:
    text: ok
- description: default fails and own pass
  vars:
    text: red
  assert:
  - type: contains
    value: red
  - type: contains
    value: re
- description: default reads the test's var
  vars:
    text: fine red
    word: fine
  assert:
  - type: contains
    value: blue
- description: defaults off keep the threshold
  vars:
    text: red
  options:
    disableDefaultAsserts: true
  assert:
  - type: contains
    value: red
  - type: contains
    value: blue
- description: two thirds is under 0.67
  vars:
    text: ok red
  threshold: 0.67
  assert:
  - type: contains
    value: red
  - type: contains
    value: blue
- description: fractional weights
  vars:
    text: ok red
  threshold: 0.5
  assert:
  - type: contains
    value: red
    weight: 0.5
  - type: contains
    value: blue
    weight: 1.5
- description: tenths add up in floats
  vars:
    text: red
  threshold: 0.8
  options:
    disableDefaultAsserts: true
  assert:
  - type: contains
    value: red
    weight: 0.7
  - type: contains
    value: re
    weight: 0.1
  - type: contains
    value: blue
    weight: 0.2
- description: weight zero pass adds nothing
  vars:
    text: red
  assert:
  - type: contains
    value: red
    weight: 0
- description: failed script score still counts
  vars:
    text: ok
  threshold: 0.8
  assert:
  - type: javascript
    value: '0.6'
    threshold: 0.9
- description: object score counts
  vars:
    text: ok
  threshold: 0.6
  assert:
  - type: javascript
    value: "({pass: true, score: 0.1, reason: 'weak'})"
- description: negated check scores one
  vars:
    text: ok
  threshold: 1
  assert:
  - type: not-contains
    value: bad
- description: negated failure scores zero
  vars:
    text: bad
  assert:
  - type: not-contains
    value: bad
- description: contains-all gives no part score
  vars:
    text: ok red
  threshold: 0.6
  assert:
  - type: contains-all
    value:
    - red
    - ok
    - blue
- description: levenshtein scores one or zero
  vars:
    text: ok abc
  threshold: 1
  assert:
  - type: levenshtein
    value: ok abd
    threshold: 1
- description: failed levenshtein has no part score
  vars:
    text: ok abcdef
  threshold: 0.6
  assert:
  - type: levenshtein
    value: ok abcdxy
    threshold: 1
- description: failed set lends its score
  vars:
    text: ok red
  threshold: 0.75
  assert:
  - type: assert-set
    assert:
    - type: contains
      value: red
    - type: contains
      value: blue
- description: passed set lends only its score
  vars:
    text: ok red
  threshold: 0.9
  assert:
  - type: assert-set
    threshold: 0.5
    assert:
    - type: contains
      value: red
    - type: contains
      value: blue
- description: heavy set
  vars:
    text: red
  threshold: 0.8
  assert:
  - type: assert-set
    weight: 4
    assert:
    - type: contains
      value: red
    - type: contains
      value: ed
- description: two sets
  vars:
    text: ok red
  threshold: 0.7
  assert:
  - type: assert-set
    assert:
    - type: contains
      value: red
  - type: assert-set
    assert:
    - type: contains
      value: x
    - type: contains
      value: y
- description: negated number script
  vars:
    text: ok
  threshold: 0.8
  assert:
  - type: not-javascript
    value: '0.3'
    threshold: 0.5
- description: same assertion twice counts twice
  vars:
    text: red
  threshold: 0.6
  assert:
  - type: contains
    value: red
  - type: contains
    value: red
