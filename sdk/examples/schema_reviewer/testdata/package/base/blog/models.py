class Post(models.Model):
    title = models.TextField()
