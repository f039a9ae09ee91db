format: 1
description: A model plays the Game of Life, one cell at a time.

graphs:
  next generation:
    description: The rules of the game.
    nodes:
      about:
        type: comment
        text: Where a rule's condition holds, the cell's status must be its effect. The panel lacks one of these rules, and Analyse finds the gap.
        width: 440
      output: {type: input, kind: object}
      life:
        type: rules
        field: status
        rules:
          - DEAD if neighbors < 2 (underpopulation)
          - unchanged if neighbors == 2 (stasis)
          - ALIVE if neighbors == 3 (reproduction)
          - DEAD if neighbors > 3 (overpopulation)
        in: {state: output}
      follows the rules:
        type: output
        in: {value: life}

suites:
  cells:
    validator: next generation
    cases:
      - {id: lonely, output: {neighbors: 1, status: DEAD}}
      - {id: steady, output: {neighbors: 2, status: ALIVE}}
      - {id: born, output: {neighbors: 3, status: alive}}
      - {id: crowded, output: {neighbors: 5, status: ALIVE}}

panels:
  three rules:
    type: rules
    field: status
    rules:
      - DEAD if neighbors < 2 (underpopulation)
      - unchanged if neighbors == 2 (stasis)
      - ALIVE if neighbors == 3 (reproduction)
    sample:
      states:
        - {neighbors: 1, status: DEAD}
        - {neighbors: 2, status: ALIVE}
        - {neighbors: 3, status: ALIVE}
        - {neighbors: 0, status: ALIVE}

layout:
  next generation:
    about: [0, -140]
    output: [0, 0]
    life: [250, 0]
    follows the rules: [500, 0]
