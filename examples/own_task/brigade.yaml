name: brigade
steps: 600
task: {name: "fire_brigade:FireBrigade", size: 10, count: 6, exclusive: true}
robots: 4
roles:
  - {name: chief, goal: reward, subordinates: [hose, pump]}
  - {name: hose, goal: fire worked}
  - {name: pump, goal: valve worked}
