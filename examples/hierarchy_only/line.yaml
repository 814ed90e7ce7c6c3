# Three robots that stand in a line, each in range of the next only.
name: line
steps: 100000
learner: none
robots:
  - {name: r1, start: {x: 1.25, y: 1.25}}
  - {name: r2, start: {x: 5.25, y: 1.25}}
  - {name: r3, start: {x: 9.25, y: 1.25}}
