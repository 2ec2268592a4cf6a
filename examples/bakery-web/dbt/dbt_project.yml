name: web
profile: bakery
