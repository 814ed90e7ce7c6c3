# Victims lie in a dark building. Its lights are on while one robot stands at the generator and
# another at the switch, too far apart to hear each other. The others find victims and fetch them.
name: rescue
duration: 1800
task: rescue
map: {file: rescue.map, cell: 0.5}
radio: {range: 4.0}
robots:
  - {name: r1, start: {x: 4.5, y: 3.25, yaw: 1.57}}
  - {name: r2, start: {x: 6.6, y: 3.25, yaw: 1.57}}
  - {name: r3, start: {x: 5.2, y: 3.25, yaw: 1.57}}
  - {name: r4, start: {x: 5.9, y: 3.25, yaw: 1.57}}
  - {name: r5, start: {x: 4.5, y: 2.25, yaw: 1.57}}
  - {name: r6, start: {x: 5.2, y: 2.25, yaw: 1.57}}
  - {name: r7, start: {x: 5.9, y: 2.25, yaw: 1.57}}
  - {name: r8, start: {x: 6.6, y: 2.25, yaw: 1.57}}
roles:
  - {name: coordinator, goal: reward, subordinates: [lighting]}
  - {name: lighting, goal: lights_on, subordinates: [generator, switch]}
  - {name: generator, goal: generator here}
  - {name: switch, goal: switch here}
