image: local/postgres:1
# A change rolls the frontend and the API out.
build: ""
