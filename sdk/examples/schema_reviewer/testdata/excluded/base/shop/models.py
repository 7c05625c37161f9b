class Order(models.Model):
    total = models.IntegerField()
