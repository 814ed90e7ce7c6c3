# School timetabling, from Apeldoorn (2015). Five classes each need two lessons of maths, two of
# English and one of music. A lesson is three visits that begin together: a class to its subject,
# a teacher to their desk and a course to a room.
name: school
runs: 100
learner: {name: chains}
task:
  name: stations
  agents:
    MathsTeacherA: {visits: [MathsDeskA]}
    MathsTeacherB: {visits: [MathsDeskB]}
    EnglishTeacherA: {visits: [EnglishDeskA]}
    EnglishTeacherB: {visits: [EnglishDeskB]}
    MusicTeacher: {visits: [MusicDesk]}
    ClassAA: {visits: [MathsA, EnglishA, Music]}
    ClassBA: {visits: [MathsB, EnglishA, Music]}
    ClassAB: {visits: [MathsA, EnglishB, Music]}
    ClassBB: {count: 2, visits: [MathsB, EnglishB, Music]}
    Course: {count: 4, visits: [Classroom]}
    MusicCourse: {visits: [MusicRoom]}
  stations:
    MathsDeskA: {time: 1, space: 1}
    MathsDeskB: {time: 1, space: 1}
    EnglishDeskA: {time: 1, space: 1}
    EnglishDeskB: {time: 1, space: 1}
    MusicDesk: {time: 1, space: 1}
    MathsA: {time: 1, space: 1, necessity: 2}
    MathsB: {time: 1, space: 1, necessity: 2}
    EnglishA: {time: 1, space: 1, necessity: 2}
    EnglishB: {time: 1, space: 1, necessity: 2}
    Music: {time: 1, space: 1, necessity: 1}
    Classroom: {count: 3, time: 1, space: 1}
    MusicRoom: {time: 1, space: 1}
  roads:
    - between: [MathsA, MathsB]
    - between: [MathsB, EnglishA]
    - between: [EnglishA, EnglishB]
    - between: [EnglishB, Music]
  ties:
    # A class needs its teacher...
    - between: [MathsA, MathsDeskA]
    - between: [MathsB, MathsDeskB]
    - between: [EnglishA, EnglishDeskA]
    - between: [EnglishB, EnglishDeskB]
    - between: [Music, MusicDesk]
    # ...and a teacher needs a course with a room.
    - between: [MathsTeacherA, Course]
    - between: [MathsTeacherB, Course]
    - between: [EnglishTeacherA, Course]
    - between: [EnglishTeacherB, Course]
    - between: [MusicTeacher, MusicCourse]
