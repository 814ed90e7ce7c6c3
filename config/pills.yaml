# Foraging with a sub-goal to discover: food can be eaten only while holding a pill.
name: pills
steps: 5000
task: {name: pills, food: 100, pills: 100}
