title: My course
# timezone: Europe/Paris   # deadlines need one
