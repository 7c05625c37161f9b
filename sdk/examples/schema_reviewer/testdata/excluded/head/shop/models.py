class Order(models.Model):
    total = models.BigIntegerField()
