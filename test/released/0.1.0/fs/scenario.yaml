steps: 40
robots: 2
task: {size: 8, food: 10}
