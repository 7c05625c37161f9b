class Order(models.Model):
    total: int = models.IntegerField()
    note = models.TextField()


class Coupon(models.Model):
    code = models.TextField()
