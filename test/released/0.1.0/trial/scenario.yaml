robots: 1
floor: {folder: .}
