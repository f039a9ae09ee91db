assert:
- type: not-icontains
  value: forbidden
