hooks: {brief: on, notices: on, stop: warn, push: warn}
