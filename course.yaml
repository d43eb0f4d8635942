title: Introduction to Artificial Intelligence
timezone: America/Regina
