# The world of Vorobiev and Rovbo (2019): ten robots gather food that reappears at random.
name: foraging
seed: 0
steps: 2000
task: {name: foraging, size: 25, food: 100, vision: 1, cell: 0.5}
learner: {name: fs, share: true}
radio: {range: 5.0, loss: 0.0}
hierarchy: true
robots: 10
