# Six mixed TurtleBots, for `swarm-spi run gazebo --gazebo`.
name: gazebo
steps: 60
task: {name: foraging, size: [12, 10], food: 16, cell: 0.6}
radio: {range: 4.0}
robots:
  - {name: burger1, model: tb3_burger}
  - {name: burger2, model: tb3_burger}
  - {name: waffle, model: tb3_waffle_pi}
  - {name: lite1, model: tb4_lite}
  - {name: lite2, model: tb4_lite}
  - {name: standard, model: tb4_standard}
