class Order(models.Model):
    total = models.IntegerField()
    coupon = models.TextField()
