# The demo of `make gazebo`: team on six mixed TurtleBots, who lose their leader halfway.
name: gazebo
steps: 320
task: {name: team, size: [13, 11], pads: 3, cell: 0.6, exclusive: true}
radio: {range: 8.0}
gazebo: {speed: 3.0}
robots:
  - {name: burger1, model: tb3_burger}
  - {name: burger2, model: tb3_burger}
  - {name: waffle, model: tb3_waffle_pi}
  - {name: lite1, model: tb4_lite}
  - {name: lite2, model: tb4_lite}
  - {name: standard, model: tb4_standard}
roles:
  - {name: coordinator, goal: reward, subordinates: [red, green, blue, yellow]}
  - {name: red, goal: red pressed}
  - {name: green, goal: green pressed}
  - {name: blue, goal: blue pressed}
  - {name: yellow, goal: yellow pressed}
faults:
  - {step: 160, do: kill, robots: leader}
