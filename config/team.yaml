# A lock opens when three robots press three colours of pad in an order drawn from the seed. The
# fourth colour is a decoy. The leader finds the order, and calls on each colour's robot in turn.
name: team
steps: 2000
task: {name: team, exclusive: true}
robots: 6
roles:
  - {name: coordinator, goal: reward, subordinates: [red, green, blue, yellow]}
  - {name: red, goal: red pressed}
  - {name: green, goal: green pressed}
  - {name: blue, goal: blue pressed}
  - {name: yellow, goal: yellow pressed}
