# Three TurtleBot 3s and three TurtleBot 4s in a pen of 4 m by 3 m. See docs/turtlebots.md.
name: lab
steps: 500
# 8 by 6 cells inside a rim, so the pen's bottom left corner is at x 0.5, y 0.5.
task: {name: foraging, size: [10, 8], cell: 0.5, food: 8, exclusive: true}
# Less than the pen's width, so that some robots are reached only through others.
radio: {range: 2.4}
robots:
  - {name: burger1, model: tb3_burger, start: {x: 0.75, y: 1.25, yaw: 0.0}}
  - {name: burger2, model: tb3_burger, start: {x: 2.25, y: 2.75, yaw: 0.0}}
  - {name: burger3, model: tb3_burger, start: {x: 4.25, y: 1.25, yaw: 3.1416}}
  - {name: lite1, model: tb4_lite, start: {x: 0.75, y: 2.75, yaw: 0.0}}
  - {name: lite2, model: tb4_lite, start: {x: 2.75, y: 1.25, yaw: 3.1416}}
  - {name: standard, model: tb4_standard, start: {x: 4.25, y: 2.75, yaw: 3.1416}}
