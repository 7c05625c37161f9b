class Order(models.Model):
    total = models.BigIntegerField()
    paid = models.NullBooleanField()
