name: bakery
profile: bakery
